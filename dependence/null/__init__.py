"""The null engine: the permutation distribution of T(π) = Σ A[i,j]·B[π(i),π(j)].

Large T is evidence. A method says what A and B are; the engine does the rest.
"""
