version: 1
description: Why a story failed, and whether to retry it, skip it or ask a person
phases:
  - title: Assessments
    yields: Agent Assessments
    blind: true
    hears: [architecture, story, failure]
    ask: >-
      Assess this failure from where you stand: what went wrong, and what in the message or the
      story shows it? Say what you cannot tell.
    small: {ask: "What does the failure's message say went wrong?", opening: The error message shows that}
  - title: Root Cause
    speakers: architect
    hears: [architecture, story, failure, Assessments]
    ask: Weigh the assessments and name the root cause, as opposed to its symptoms.
    # With the story before it, a small model finds the cause there and not in the failure.
    small:
      ask: What is the root cause of this failure? Answer in words, without code.
      opening: The root cause is
      hears: [failure]
  - title: Remediation Plan
    speakers: developer
    hears: [architecture, story, failure, Assessments, Root Cause]
    ask: "Give the remediation plan: the steps that remove the cause, and how to know that they worked."
    small:
      ask: How will you fix this failure? Answer in words, without code.
      opening: To fix this, I will
      hears: [failure]
  - title: Recommendation
    step: tally
    blind: true
    hears: [architecture, story, failure, Assessments, Root Cause, Remediation Plan]
    ask: |-
      What should happen to the story? Retry, if the developer can now succeed alone. Skip, if it should wait and other stories can go on. Escalate, if a person must decide or provide something. Give your reason, and end with this line, where the choice is one of those three words, in English:
      RECOMMENDATION: <choice>
    # Offered three choices, a small model picks by their order.
    small:
      ask: Can the developer fix this without anyone's help? Answer yes or no.
      opening: Can the developer fix this alone? My answer is
      hears: [failure]
