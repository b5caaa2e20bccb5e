tree: fetch.xml
leaves:
  Drive: {after: 4s..9s}
  Grasp: {after: 1s..2s, fails: 30%}
