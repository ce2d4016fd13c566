"""Local servers that speak the protocols of outside services, and made-up data, for tests, tools and benchmarks."""
