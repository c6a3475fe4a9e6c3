"""Reads the emulator at argv[1] with Google's own client and its own Discovery documents."""

import json
import sys
from typing import Any

import httplib2
from google.oauth2.credentials import Credentials
from google_auth_httplib2 import AuthorizedHttp
from googleapiclient.discovery import build_from_document
from googleapiclient.discovery_cache import get_static_doc
from googleapiclient.errors import HttpError

origin, token = sys.argv[1:]


def service(name: str, version: str) -> Any:
    document = json.loads(get_static_doc(name, version))
    document["rootUrl"] = document["mtlsRootUrl"] = f"{origin}/"
    http = AuthorizedHttp(Credentials(token), httplib2.Http(proxy_info=None))
    return build_from_document(document, http=http)


gmail, drive = service("gmail", "v1"), service("drive", "v3")


def first(kind: str) -> str:
    found = drive.files().list(q=f"mimeType = 'application/vnd.google-apps.{kind}'").execute()
    return str(found["files"][0]["id"])


messages = gmail.users().messages()
page = messages.list(userId="me", maxResults=2)
first_page = page.execute()
second_page = messages.list_next(page, first_page).execute()
snippets: list[str] = []
batch = gmail.new_batch_http_request(lambda _id, message, _error: snippets.append(message["snippet"]))
for listed in first_page["messages"] + second_page["messages"]:
    batch.add(messages.get(userId="me", id=listed["id"]))
batch.execute()

try:
    missing = drive.files().get(fileId="missing").execute()
except HttpError as error:
    missing = error.status_code

values = service("sheets", "v4").spreadsheets().values()
seen = {
    "snippets": snippets,
    "missing": missing,
    "title": service("docs", "v1").documents().get(documentId=first("document")).execute()["title"],
    "export": drive.files().export(fileId=first("document"), mimeType="text/plain").execute().decode(),
    "rows": values.get(spreadsheetId=first("spreadsheet"), range="A1:B2").execute()["values"],
    "events": service("calendar", "v3").events().list(calendarId="primary").execute()["items"],
}
print(json.dumps(seen))
