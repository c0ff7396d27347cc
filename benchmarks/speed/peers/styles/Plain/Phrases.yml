extends: substitution
message: "Try '%s' for '%s'."
ignorecase: true
swap:
  a number of: some
  due to the fact that: because
  in addition: also
  in order to: to
  prior to: before
