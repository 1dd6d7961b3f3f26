"""The parts of `ServerModel`: the connection, the chat API, and what servers tell."""
