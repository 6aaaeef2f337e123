version: 1
description: Three views of a story formed apart, then its risks, then the decisions
phases:
  - title: Architectural Notes
    speakers: architect
    hears: [architecture, story]
    ask: >-
      Give the architectural notes: what this story touches, the patterns and constraints to
      respect, and what it depends on.
    small: {ask: "How should this story fit into the system's design?", opening: The design should}
  - title: Implementation Strategy
    speakers: developer
    hears: [architecture, story]
    ask: "Give the implementation strategy: the steps in order, and what to reuse."
    small:
      ask: How will you implement this story? Answer in words, without code.
      opening: To implement this, I will first
  - title: Testing Approach
    speakers: tester
    hears: [architecture, story]
    ask: >-
      Give the testing approach: the tests that prove each acceptance criterion, and the edge cases.
    small: {ask: "How should this story be tested?", opening: The tests must check that}
  - title: Risks
    yields: Identified Risks
    hears: [architecture, story, Architectural Notes, Implementation Strategy, Testing Approach]
    ask: >-
      Answer your colleagues: where do you disagree, and what is most likely to go wrong or is
      unclear in the story? Name only risks that nobody has named, each with a way to meet it.
    small: {ask: "What could go wrong with this story?", opening: The main risk is, hears: [story]}
  - title: Key Decisions
    speakers: gaia
    hears: [Architectural Notes, Implementation Strategy, Testing Approach, Risks]
    ask: >-
      List the key decisions that the developer should follow, each with who proposed it. Add
      nothing of your own. Where the team disagrees, say that the point is open.
    small: {ask: "What did the team decide?", opening: The team decided to}
