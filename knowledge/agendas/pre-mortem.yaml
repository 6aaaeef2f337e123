version: 1
description: Imagine that the plan has failed, rank the causes, and give the worst an owner
phases:
  - title: Stories of the failure
    blind: true
    summary: false
    yields: none
    ask: It is a year from now. We went ahead, and it failed badly. Tell what happened, as you saw it.
  - title: Causes
    step: risks
    blind: true
    yields: Risks
    ask: List the three likeliest causes of that failure, from what you have heard and what you know.
    small:
      ask: >-
        We went ahead with that plan, and it failed. List three things about the plan that made it fail,
        each in one short sentence.
  - title: Ranking the causes
    step: vote
    yields: none
    ask: Which causes are the most likely and the most damaging?
    small: {ask: "Which three of these risks are the worst?", opening: The three worst risks are numbers}
  - title: Early signs
    step: signs
    ask: What is the first thing that we could see or measure if this were starting to happen?
    small: {ask: Name one early warning sign of this risk that we could count.}
  - title: Owners
    step: mitigations
    ask: What will you do now to prevent it? Start with "I will".
    small: {ask: Name one concrete thing that you will do to prevent this risk. Start with "I will".}
