name: triage
gmail:
  messages: { search: true }
  get: true
  archive: true
  send: false
allow: [calendar.events]
locked-flags: { sanitize-content: true }
