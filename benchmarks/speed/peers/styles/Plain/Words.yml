extends: substitution
message: "Try '%s' for '%s'."
ignorecase: true
swap:
  additional: more
  approximately: about
  assist: help
  attempt: try
  commence: start
  demonstrate: show
  facilitate: help
  indicate: show
  numerous: many
  obtain: get
  purchase: buy
  subsequent: later
  sufficient: enough
  terminate: end
  utilize: use
