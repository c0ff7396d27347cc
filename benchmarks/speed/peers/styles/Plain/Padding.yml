extends: existence
message: "'%s' may add nothing."
ignorecase: true
tokens: [actually, basically, essentially, obviously]
