"""What the policies come to, in the formats of systems that enforce them without asking Dyeline."""
