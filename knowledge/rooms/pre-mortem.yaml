version: 1
description: Find out why a plan will fail while there is still time to change it
scene: >-
  It is a year from now, and the plan under discussion has failed badly. Say what went wrong as
  you saw it, what the first warning sign was, and what we could have done about it today.
guests: [Hattie, Tomasz, Gideon, Yasmin, Noor, Murat]
settings:
  rounds: 4
