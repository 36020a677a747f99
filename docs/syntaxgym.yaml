# SyntaxGym under the settings of its published results: ./run --configfile docs/syntaxgym.yaml
studies: [syntaxgym]
surprisal: {models: [gpt2], start_token: false, boundaries: false}
