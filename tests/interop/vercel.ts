// Starts Vercel's Google emulator with the seed in argv, prints its URL, and runs until stdin closes.
import { createEmulator } from "emulate";

const emulator = await createEmulator({ service: "google", port: 0, seed: JSON.parse(process.argv[2]) });
console.log(emulator.url);
process.stdin.on("end", () => process.exit()).resume();
