version: 1
description: Work towards one statement that everyone can support, and record who cannot
phases:
  - title: Positions
    blind: true
    yields: none
    ask: What is your position, and what must any agreement have for you to accept it?
  - title: Draft
    step: statement
    yields: none
    ask: >-
      Draft a statement of at most 100 words that as many guests as possible could support. It must
      say what we will do, and on which conditions.
    small:
      ask: >-
        In three sentences, write a statement that everyone could sign: our answer to that question,
        and how it meets the objections.
      opening: We will
  - title: Critiques
    blind: true
    yields: none
    ask: What is wrong with the statement, and which change to it do you propose?
  - title: Revision
    step: statement
    yields: Statement
    ask: Revise the statement to meet the critiques, in at most 120 words. Hide no disagreement.
    small:
      ask: In three sentences, write a better statement, which answers that question and takes in the proposals.
      opening: We will
  - title: Vote
    step: support
    blind: true
    yields: Support
    ask: Can you live with the statement as it now stands, even if it is not your first choice?
