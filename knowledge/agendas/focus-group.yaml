version: 1
description: Hear each guest's own answers to a guide, and find what to ask real people
phases:
  - title: Today
    blind: true
    yields: none
    ask: How does this touch your own day as things are now? Describe one moment.
  - title: First reaction
    blind: true
    yields: none
    ask: What would you like about the change, and what would you dislike?
  - title: What it would take
    blind: true
    yields: none
    ask: What would have to be different for you to welcome it?
  - title: Discussion
    yields: none
    ask: Where is your experience different from what you have just heard?
  - title: Themes
    step: cluster
    ask: Group the points into themes. Name each theme by what the guests say of it.
  - title: Questions for real people
    speakers: gaia
    ask: >-
      List five open questions to put to real people, to test what these personas said. None may
      suggest its answer. Say whom to ask.
    small:
      ask: List four short, open questions to ask real people, to check these notes.
      opening: "1."
