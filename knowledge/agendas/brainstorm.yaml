version: 1
description: Get many different ideas, grouped, with a ranked shortlist
phases:
  - title: Blind lists
    step: ideas
    blind: true
    ask: List ten different ideas that answer the question.
    directions:
      - people and partners
      - prices, money and rewards
      - technology and tools
      - the first and last minutes of the experience
      - what could be shared, borrowed or reused
      - word of mouth
  - title: Grouping
    step: cluster
    ask: Group the ideas by what they would change, and say which directions nobody has taken.
  - title: What is missing
    step: ideas
    blind: true
    ask: List ten ideas of a kind that a room would usually overlook.
    directions:
      - places, buildings and getting there
      - rules, schedules and timing
      - those who are left out today
      - doing less, or stopping something
      - what a child would try
      - what another trade would do
  - title: Building on each other
    step: ideas
    ask: List three new ideas that combine or improve on the ideas of the others.
  - title: Regrouping
    step: cluster
    ask: Group all the ideas by what they would change.
  - title: Vote
    step: vote
    yields: Shortlist
    ask: Which ideas are most worth trying?
    small: {ask: "Which three ideas are most worth trying?"}
