# Small repositories with a planted defect and look-alike decoys, and clean twins of some.
# A model wrote the cases and their labels.
kind: research
