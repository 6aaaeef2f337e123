version: 1
description: Open a question wide, then vote on the ideas worth trying
scene: >-
  This is an early workshop and nothing has been decided. Offer specific ideas that nobody has
  offered yet, and build on other people's. The best idea must be one we can try within two weeks.
guests: [Lupe, Odessa, Noor, Ravi, Mary, Imani]
settings:
  rounds: 4
  vote: true
