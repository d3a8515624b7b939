package meter

// Slice is the fuel between two yields to the Go runtime: 100 µs or less, so a
// yield costs nothing measurable and the garbage collector hardly waits.
const Slice = 1 << 20

// A frame's native size is not known before compiling, so it is estimated.
const (
	// MaxStack is the estimated stack that a guest may use. It allows 32,000
	// small frames, or about 2,000 of an interpreter's main loop. wazero's own
	// ceiling, which remains behind it, costs 160 MB and 0.2 s to reach.
	MaxStack = 8 << 20
	// frameBase makes the smallest frames dear enough to bound the depth.
	frameBase = 256
	// frameBytesPerLocal is a spill slot.
	frameBytesPerLocal = 8
	// codeBytesPerFrameByte stands for the temporaries that long functions spill.
	codeBytesPerFrameByte = 16
)

// These bound what a module costs outside its linear memory. Real toolchains
// stay far below them.
const (
	// maxLocals is per function. A few bytes can declare millions, and the
	// compiler needs memory for each.
	maxLocals = 50_000
	// maxTotalLocals stops many functions from adding up to the same.
	maxTotalLocals = 2_000_000
	// maxFunctionSize is the limit in browsers, which toolchains respect.
	maxFunctionSize = 7_654_321
	// maxFunctions is theirs too.
	maxFunctions = 1_000_000
	// maxNesting bounds the open blocks. Go nests one for each place that it may resume at, and has 65,536 at most.
	maxNesting = 1 << 17
	// Metering adds about a fifth to real code, and could make other code 13 times as large.
	maxMeteredFunction, maxMeteredCode = 2 * maxFunctionSize, 128 << 20
	// maxTypes bounds the entry stubs, of which the compiler makes one per type.
	maxTypes = 10_000
	// maxArity bounds parameters, and results: a call moves them all for one price.
	maxArity = 128
	// maxGlobals bounds work that the compiler repeats for each function. It
	// also bounds the functions named by ref.func, each of which adds a global.
	maxGlobals = 10_000
	// maxMutableGlobals bounds work that the compiler repeats for each call.
	maxMutableGlobals = 128
	// maxTables and maxTableSize bound tables to 16 MiB for each instance.
	maxTables    = 8
	maxTableSize = 1 << 18
	// maxElements bounds element segments, whose entries each instance allocates.
	maxElements = 1 << 20
	// maxNameLength keeps function names, which appear in traps, short.
	maxNameLength = 256
)

// Prices. An ordinary instruction costs 1, and block structure nothing.
const (
	costCall  = 16  // The prologue, the spills and the return.
	costBulk  = 32  // Setting up a copy or fill.
	costLeave = 500 // Instructions that the Go runtime carries out.
	// costRound is a branch back. It keeps an empty loop from burning fuel far
	// more slowly than real work, and so from running for far longer.
	costRound = 12
	// Bulk instructions add their length shifted right by these.
	memoryLengthShift = 1
	tableLengthShift  = 0

	// maxDebt is how much work may go unpaid on one path. Raising it means
	// fewer charges, but a short path is charged as the longest one it joins.
	maxDebt = 512
)
