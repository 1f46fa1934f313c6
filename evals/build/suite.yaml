# Tasks with hidden tests, which need python3 or node. A model wrote the cases.
kind: build
