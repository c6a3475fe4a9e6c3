"""Prints, as JSON, what Python's email package reads in the message at the given path."""

import json
import sys
from email import policy
from email.message import EmailMessage
from email.parser import BytesParser
from pathlib import Path


def body(message: EmailMessage, kind: str) -> str | None:
    part = message.get_body((kind,))
    return None if part is None else str(part.get_content()).replace("\r\n", "\n")


def addresses(message: EmailMessage, header: str) -> list[list[str]]:
    return [
        [one.display_name, one.addr_spec] for value in message.get_all(header, []) for one in value.addresses
    ]


def main() -> None:
    message = BytesParser(EmailMessage, policy=policy.default).parsebytes(Path(sys.argv[1]).read_bytes())
    defects = [defect for part in message.walk() for defect in part.defects]
    defects += [defect for part in message.walk() for value in part.values() for defect in value.defects]
    seen = {
        **{header: addresses(message, header) for header in ("to", "cc", "bcc")},
        "subject": str(message["subject"]),
        "text": body(message, "plain"),
        "html": body(message, "html"),
        "files": [
            [part.get_filename(), list(part.get_payload(decode=True))] for part in message.iter_attachments()
        ],
        "defects": [repr(defect) for defect in defects],
    }
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
