# The techniques that /technique runs. Their phases are those of an agenda, and take one round each.
- name: scamper
  description: "The guests change one thing at a time: swap it, join it, reuse it, drop it or turn it round"
  phases:
    - title: SCAMPER
      step: ideas
      blind: true
      ask: List five ideas that change the present plan in the way that you are given.
      directions:
        - replacing one part with another, or joining two parts
        - adapting it, resizing it, or putting it to another use
        - leaving a part out, or reversing the order
- name: five-whys
  description: Each guest asks why until they reach a cause that can be changed
  phases:
    - title: Five whys
      blind: true
      ask: Name the main problem. Ask why it happens, then why that happens, five times over. Which cause do you reach?
- name: reversal
  description: The guests say how to make things worse, and then turn that round
  phases:
    - title: Making it worse
      blind: true
      summary: false
      ask: How could we make quite sure that this goes badly?
    - title: Turning it round
      step: ideas
      blind: true
      ask: List three ideas that do the opposite of what would make this go badly.
- name: worst-idea
  description: The guests offer terrible ideas, and then rescue something from them
  phases:
    - title: The worst idea
      blind: true
      summary: false
      ask: What is the most terrible idea that you can think of for this?
    - title: The grain of gold
      step: ideas
      blind: true
      ask: List three sound ideas that are hidden in a terrible one.
- name: analogy
  description: Each guest borrows from another trade that has the same problem
  phases:
    - title: Analogy
      step: ideas
      blind: true
      ask: List four ideas that borrow from how another trade meets a problem like ours.
      directions:
        - how an airline works
        - how a hospital works
        - how a street market works
- name: nature
  description: Each guest borrows from something that living things do
  phases:
    - title: Learning from nature
      step: ideas
      blind: true
      ask: List three ideas that copy something that living things do.
      directions:
        - how a beehive shares out work
        - how a forest wastes nothing
        - how birds travel together
- name: random-word
  description: Each guest forces a link to a word that has nothing to do with the topic
  phases:
    - title: A random word
      step: ideas
      blind: true
      ask: List three ideas that this unrelated word suggests to you.
      directions:
        - a lighthouse
        - a picnic
        - a library card
- name: constraint
  description: Each guest must solve it under a harsh limit
  phases:
    - title: A harsh limit
      step: ideas
      blind: true
      ask: List four ideas that would still work under a harsh limit.
      directions:
        - spending no money at all
        - being finished by Friday
        - needing only one person
- name: moonshot
  description: The guests aim ten times higher, and then scale back to a first step
  phases:
    - title: Ten times higher
      blind: true
      summary: false
      ask: What would you do if the result had to be ten times better, whatever the cost?
    - title: Back to earth
      step: ideas
      blind: true
      ask: List three small first steps towards a result that is ten times better.
- name: assumptions
  description: The guests name what everyone takes for granted, and then drop it
  phases:
    - title: What we assume
      blind: true
      summary: false
      ask: What is everyone here taking for granted that may not be true?
    - title: Without it
      step: ideas
      blind: true
      ask: List three ideas that become possible if what we take for granted is false.
- name: first-principles
  description: Each guest starts again from what is certainly true
  phases:
    - title: First principles
      blind: true
      ask: Forget how this is usually done. What is certainly true here, and what would you build from that alone?
- name: how-might-we
  description: The guests turn the complaints into open questions
  phases:
    - title: How might we
      blind: true
      ask: Turn the worst complaint so far into a question that starts with "How might we", and answer it.
- name: starburst
  description: The guests ask questions and give no answers
  phases:
    - title: Only questions
      blind: true
      ask: Which questions about who, what, when, where and how has nobody asked yet? Do not answer them.
- name: yes-and
  description: Each guest accepts another's idea and adds to it
  phases:
    - title: Yes, and
      ask: Accept the idea that you have just heard, and add one thing that makes it better. Make no objection.
- name: mash-up
  description: Each guest joins two ideas into one
  phases:
    - title: Joining ideas
      step: ideas
      ask: List three new ideas that each join two of the ideas so far.
- name: crazy-eights
  description: Each guest gives eight quick ideas, without judging them
  phases:
    - title: Eight at speed
      step: ideas
      blind: true
      ask: List eight quick ideas. Wild ones are welcome.
- name: role-storm
  description: Each guest thinks as someone who is not in the room
  phases:
    - title: In other shoes
      step: ideas
      blind: true
      ask: List three ideas that someone who is not in this room would have.
      directions:
        - what a ten-year-old would want
        - what our keenest rival would do
        - what someone on their first day would notice
- name: extreme-users
  description: Each guest designs for someone at the edge
  phases:
    - title: At the edges
      step: ideas
      blind: true
      ask: List three ideas that serve someone with unusual needs.
      directions:
        - someone in a great hurry
        - someone who cannot see or hear well
        - someone who distrusts us
- name: subtraction
  description: The guests improve it only by taking things away
  phases:
    - title: Taking away
      step: ideas
      blind: true
      ask: List four things that we could stop, remove or simplify to make this better.
- name: backcasting
  description: The guests start from success, and work back to today
  phases:
    - title: Back from success
      blind: true
      ask: It is three years from now, and this has worked. Going backwards, which steps got us there, and which came first?
- name: steelman
  description: Each guest makes the best case for the view that they like least
  phases:
    - title: The other side's best case
      ask: Make the strongest honest case for the view that you like least.
- name: ripples
  description: The guests follow the consequences of the consequences
  phases:
    - title: And then what?
      blind: true
      ask: Suppose that the leading idea works. What happens next because of it, and what happens after that?
- name: force-field
  description: The guests weigh what pushes for the change against what holds it back
  phases:
    - title: For and against
      blind: true
      ask: What pushes hardest for this change, what holds it back most, and which of the two can we shift?
- name: smallest-test
  description: Each guest designs the cheapest test that could prove the plan wrong
  phases:
    - title: The smallest test
      blind: true
      ask: Which test could show within a week that we are wrong, and which result would make you stop?
