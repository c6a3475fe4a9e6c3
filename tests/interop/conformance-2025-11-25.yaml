# The scenarios of this revision that do not apply to Gatehouse. Any other failure fails the test.
server:
  # There are no prompts, and so nothing to complete.
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - completion-complete
  # A result is a JSON envelope, as text and structured content.
  - tools-call-image
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-mixed-content
  # These read and watch the suite's own resources. Ours is server://auth-status alone.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  # The server offers no logging and asks for no sampling.
  - logging-set-level
  - tools-call-with-logging
  - tools-call-sampling
  # A tool cannot word a question. Only the host asks, for approval, and approval.rs tests that.
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
