"""Language models behind Ollama or an OpenAI-compatible server."""
