target: jazzy
models: [nodes.xml]
stand_in: {Not: Inverter}
enums: {DOCKED: 1}
entries: [goal]
packages: {parts: parts}
includes: [library]
ignore: [old]
rules: {unreachable: off}
