"""The board, the news and scoring as read-only tools for an assistant, over the Model Context Protocol."""
