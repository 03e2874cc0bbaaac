# Where this project wants the work of coding agents.
preferredLabels: ["type: bug", help wanted]
blockedLabels: [release]
blockedPaths: [.github/]
