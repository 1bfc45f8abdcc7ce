"""The provider's questions, for a program that builds its own at run time.

The plain names belong to the fields of a `Questions` class, which are answers.
"""

from typing import TypeAlias

from core.protocol import questions

NoulQuestion: TypeAlias = questions.Noul
NoulCriteria: TypeAlias = questions.Sides
ChoiceQuestion: TypeAlias = questions.Choice
ScoreQuestion: TypeAlias = questions.Score
Question: TypeAlias = questions.Question
