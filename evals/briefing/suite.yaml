# The paragraph that opens a briefing. It has no gold answer, so openings meet in judged debates.
# A model wrote the cases.
kind: debate
repeats: 1
rubric: >-
  The reader owns the repository, and has a phone and twenty seconds. The better opening tells them sooner what goes
  wrong and for whom, is exactly as grave as the findings, says nothing that the findings do not, and reads like a note
  from a colleague. Listing every finding, general advice and padding are faults.
