# A language model behind any OpenAI-style chat endpoint. docs/language-models.md says how to run it.
file: chat.py
