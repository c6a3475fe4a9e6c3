#!/usr/bin/env python3
"""Write the host's method table from host/google/classes.txt and Google's Discovery documents.

Usage: method_table.py [DIR]    DIR holds the documents; the default is emulator/discovery.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
OUT = ROOT / "host" / "google"
SCOPE_PREFIX = "https://www.googleapis.com/auth/"


def methods_of(resource: Json) -> Iterator[Json]:
    yield from resource.get("methods", {}).values()
    for child in resource.get("resources", {}).values():
        yield from methods_of(child)


def literal(value: str | bool | list[str] | None) -> str:
    return "None" if value is None else ("&" if isinstance(value, list) else "") + json.dumps(value)


def optional(value: str | None) -> str:
    return "None" if value is None else f"Some({literal(value)})"


def reserved_words(method: Json, name: str, siblings: list[Json]) -> list[str]:
    """Values of a path parameter that would spell another method's path, such as `files/trash`."""
    before, after = (re.escape(part) for part in method["path"].split(f"{{{name}}}"))
    others = (other["path"] for other in siblings if other["httpMethod"] == method["httpMethod"])
    return sorted(match[1] for path in others if (match := re.fullmatch(rf"{before}(\w+){after}", path)))


def parameter(method: Json, name: str, siblings: list[Json]) -> str:
    facts = method["parameters"][name]
    in_path = facts["location"] == "path"
    fields = {
        "name": name,
        "in_path": in_path,
        "repeated": facts.get("repeated", False),
        "choices": ["true", "false"] if facts["type"] == "boolean" else facts.get("enum", []),
        "reserved": reserved_words(method, name, siblings) if in_path else [],
    }
    return "Param { " + ", ".join(f"{key}: {literal(value)}" for key, value in fields.items()) + " }"


def entry(document: Json, method: Json, class_name: str, scope: str) -> str:
    scope = scope if scope.startswith("https:") else SCOPE_PREFIX + scope
    if scope not in method["scopes"]:
        sys.exit(f"{method['id']} does not accept {scope}")
    siblings = list(methods_of(document))
    params = "".join(
        f"        {parameter(method, name, siblings)},\n" for name in sorted(method.get("parameters", {}))
    )
    fields = {
        "id": literal(method["id"]),
        "class": "Class::" + class_name.title().replace("_", ""),
        "verb": literal(method["httpMethod"]),
        "origin": literal(document["rootUrl"].rstrip("/")),
        "path": literal(f"/{document['servicePath']}{method['path']}"),
        "body": optional(method.get("request", {}).get("$ref")),
        "uploads": literal("mediaUpload" in method),
        "downloads": literal(method.get("supportsMediaDownload", False)),
        "scope": literal(scope),
        "accepted_scopes": literal(method["scopes"]),
    }
    head = ", ".join(f"{key}: {value}" for key, value in fields.items())
    return f"    Method {{ {head}, params: &[\n{params}    ] }},\n"


def main() -> None:
    directory = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "emulator" / "discovery"
    documents = [json.loads(path.read_text()) for path in sorted(directory.glob("*.json"))]
    known = {method["id"]: (document, method) for document in documents for method in methods_of(document)}
    rows = [
        line.split() for line in (OUT / "classes.txt").read_text().splitlines() if not line.startswith("#")
    ]
    entries = "".join(entry(*known[id_], class_name, scope) for id_, class_name, scope in sorted(rows))
    (OUT / "table.in").write_text(f"// Written by scripts/method_table.py. Do not edit.\n&[\n{entries}]\n")


if __name__ == "__main__":
    main()
