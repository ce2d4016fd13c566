"""The weights that serve every language, laid out as in a `model_dir`. Each language's own tables are in languages/."""

from pathlib import Path

WEIGHTS = Path(__file__).parent
