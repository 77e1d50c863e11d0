# A program that speaks JSON lines. Other keys are its settings.
command: [python3, odds.py]
protocol: json
price: 0.3
