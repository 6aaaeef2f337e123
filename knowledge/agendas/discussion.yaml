version: 1
description: An open discussion, in which Gaia chooses each round's question
order: moderated
phases:
  - title: Opening up
    name: open
    ask: What matters most here from where you stand, and what would you try?
    blind: true
  - title: Building
    name: build
    ask: What has nobody said yet, and how would you meet the objections?
  - title: Challenging
    name: challenge
    ask: What could go wrong, and which assumption would you test first?
  - title: Deciding
    name: decide
    ask: What should we do, and what will you take on yourself?
