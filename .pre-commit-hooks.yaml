# Hooks for pre-commit; see docs/tasks/ci.md. They take folders and not the staged files,
# since a tree is checked with its neighbours, and most XML in a repository is no tree.
- id: bt-check
  name: bt check
  description: Find mistakes in behavior trees.
  entry: bt check
  args: [.]
  language: golang
  files: (?i)(\.xml|\.btproj|(^|/)ticktree\.yaml)$
  pass_filenames: false
- id: bt-fmt
  name: bt fmt
  description: Rewrite behavior trees as clean version 4.
  entry: bt fmt -w
  args: [.]
  language: golang
  files: (?i)\.(xml|btproj)$
  pass_filenames: false
