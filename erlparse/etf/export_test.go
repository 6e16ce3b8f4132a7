package etf

const MaxDepth = maxDepth
