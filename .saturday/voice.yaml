# What Saturday's own README and docs are held to. See docs/voice.md.
max: 35
words: [delve, seamless, seamlessly, leverage, utilize, effortless, effortlessly, blazing]
phrases: [cutting-edge, state of the art, best-in-class, it is worth noting, needless to say]
patterns:
  - '(?i)\bissue #?\d+' # docs give the fact in place
