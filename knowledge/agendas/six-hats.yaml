version: 1
description: Look at one question in six ways, with everyone in the same way at once
phases:
  - title: White hat
    blind: true
    yields: "White hat: facts"
    ask: What do we know for certain, and what do we need to find out? Give no opinions.
  - title: Red hat
    blind: true
    summary: false
    yields: "Red hat: feelings"
    ask: How do you feel about it? Say it in your first sentence, and do not justify it.
  - title: Black hat
    blind: true
    yields: "Black hat: risks"
    ask: What could go wrong, and why?
  - title: Yellow hat
    blind: true
    summary: false
    yields: "Yellow hat: benefits"
    ask: What is the best that could come of it? Speak only of benefits, the greatest first.
  - title: Green hat
    blind: true
    yields: "Green hat: new ideas"
    ask: What new way of doing it do you propose, which keeps the benefits and avoids the risks?
  - title: Blue hat
    yields: "Blue hat: next steps"
    ask: What have we learnt, and which next step will you take yourself?
