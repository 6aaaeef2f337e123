version: 1
description: Test a technical proposal before anyone builds it
scene: >-
  A design is about to be approved, and this is the last cheap moment to change it. Point to the
  part you mean, say whether your concern should block it, and name a simpler way if you see one.
guests: [Winston, Amelia, Murat, Yasmin, Tomasz, Anselm]
settings:
  rounds: 4
