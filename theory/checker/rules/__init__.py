"""The rules and lemmas. Each demands its premises of the goal that it is given."""
