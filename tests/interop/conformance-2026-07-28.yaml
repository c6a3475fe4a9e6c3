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
  # These read the suite's own resources. Ours is server://auth-status alone.
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  # This one check lists prompts.
  - caching:sep-2549-prompts-list-caching-hints
  # A tool cannot ask for input. Only the host asks, for approval, and approval.rs tests that.
  - input-required-result-basic-elicitation
  - input-required-result-basic-sampling
  - input-required-result-basic-list-roots
  - input-required-result-request-state
  - input-required-result-multiple-input-requests
  - input-required-result-multi-round
  - input-required-result-missing-input-response
  - input-required-result-non-tool-request
  - input-required-result-result-type
  - input-required-result-tampered-state
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  # These four checks need a tool that samples, asks for input or logs.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
