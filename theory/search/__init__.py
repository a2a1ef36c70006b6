"""The search for proofs and counterexamples. A fault here can cost a proof, never make one."""
