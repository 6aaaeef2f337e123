version: 1
description: Choose between options by pooling facts, arguing, and scoring blind
phases:
  - title: Pooling the facts
    step: facts
    blind: true
    yields: What the room knows
    ask: >-
      List everything that you know and the others may not, with its figures. Give no opinion and
      favour no option yet.
    small:
      ask: >-
        The others have not seen your notes. List each point of your notes for them, one a line. Add
        nothing, and give no opinion on the question.
  - title: Options
    step: options
    ask: Propose three or four options that exclude each other. One of them is to change nothing.
    small:
      ask: >-
        List three different plans that the team could choose between, from the boldest to doing
        nothing. Write each as a plain phrase of under eight words that starts with a verb.
  - title: Criteria
    step: criteria
    ask: Propose three or four criteria, which between them cover what the guests care about.
    small: {ask: "List three criteria by which to judge the options, each in one to three words."}
  - title: Arguing
    yields: none
    ask: With all the facts on the table, which option is best, and what speaks against the others?
    small: {ask: "Say which of the options you would choose, and why."}
  - title: Scoring
    step: score
    blind: true
  - title: Second thoughts
    blind: true
    summary: false
    yields: What would change it
    ask: >-
      What would have to be true for another option to beat the one that the scores favour? Say it
      in your first sentence.
    small: {ask: "Which new fact would make you choose another option? Start with the word If."}
