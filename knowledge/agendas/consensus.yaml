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
        In three sentences, write a statement that everyone could sign: what we will do, and how it
        meets the objections.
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
      ask: In three sentences, write the statement again so that it takes in the proposals.
      opening: We will
  - title: Vote
    step: support
    blind: true
    yields: Support
    ask: Do you support the statement as it now stands?
