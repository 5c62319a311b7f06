// Package backend is the boundary between the language model and the hardware. Architectures,
// scoring and training are written once, above it. Package reference states each operation in
// naive float64, and package backendtest holds every backend to that.
package backend

// Backend is one device.
//
// Info, Pack, Do and Close may be called from any goroutine. Everything else, Free methods
// included, may be called only inside Do. Those calls take effect in order but may return before
// the device has finished, though never far ahead of it: only Download waits for the end. They
// return no error. After a failure, such as an allocation that does not fit, the later ones may do
// nothing, and Do reports the failure.
//
// A breach of a precondition is a bug in the caller and may panic. The same calls give the same
// bits, whatever the number of threads.
type Backend interface {
	Storage
	Operations

	// Info describes the device as it is now.
	Info() Info
	// Pack copies a frozen weight to the device in the layout that suits it, keeping 16-bit values
	// at 16 bits or fewer. Calls may run in parallel. The source is not used after it returns.
	// Loading is on the path of a cold prediction, so leave for later what only training needs.
	Pack(source WeightSource) (Weight, error)
	// Do runs work with sole use of the device and returns the first failure since the last Do,
	// which it then forgets. It does not wait for the device, does not nest, and is cheap enough
	// to wrap a single operation. No waiting caller starves.
	Do(work func()) error
	// Close releases the device and all that it holds.
	Close() error
}

// Info is what the engine needs to size its work.
type Info struct {
	// Name is for people, such as "cpu (AVX-512, float32, 2 threads)".
	Name string
	// Available is the number of bytes that the device can still give, idle arena memory included.
	// It is zero if the device shares the host's memory, which the engine measures itself.
	Available int64
	// ActivationBytes is the size of one value of kind Activation.
	ActivationBytes int
	// Rows is the number of rows in a pass beyond which products get no faster.
	Rows int
	// Values, if not zero, is the number of hidden values that a pass may grow to beyond Rows, since a
	// narrow model needs more rows to keep the device busy.
	Values int
}

// Storage moves data to and from the device. Host slices are not used after a call returns.
type Storage interface {
	// New takes a dense matrix with undefined contents from an arena. Row counts differ from pass
	// to pass, so the arena must reuse freed memory for other sizes. Rows and columns are positive.
	New(kind Kind, rows, columns int) Matrix
	// Upload fills a dense matrix of either kind from row-major values.
	Upload(to Matrix, values []float32)
	// Download waits for earlier calls and reads a dense matrix of either kind.
	Download(values []float32, from Matrix)
	// NewIndices uploads a list that is not empty.
	NewIndices(values []int32) Indices
	// NewTree plans attention once for all layers. The nodes are a forest in depth-first preorder:
	// parents[i] is -1 for a root, and otherwise i-1 or one of its ancestors. So j is an ancestor
	// of i exactly if i lies in the run of nodes that follows j and descends from it. The queries
	// are the nodes that attend, strictly increasing and not empty. The other nodes only lend keys
	// and values: they are cached ancestors, or in the last layer all but the answer positions.
	NewTree(parents, queries []int32) Tree
}

// Operations are the fused steps of a transformer, each beside its backward step. A name that
// starts with d is the gradient of the loss with respect to that value.
//
// Unless a comment says otherwise, a matrix is dense and of kind Activation, an output is
// overwritten and overlaps no input, and inputs are left as they were. An optional matrix is
// absent if it is the zero Matrix. In forward steps, a row of the result depends on the other rows
// in the call by no more than the rounding of an Activation.
type Operations interface {
	// Zero clears a matrix of either kind.
	Zero(x Matrix)
	// Add sets out = x + y. Out may be x or y.
	Add(out, x, y Matrix)
	// CopyRows sets to[toRows[i]] = from[fromRows[i]]. A nil list stands for 0, 1, 2, ..., and if
	// both are nil every row of from is copied. toRows has no repeats. Both matrices may be strided.
	CopyRows(to Matrix, toRows Indices, from Matrix, fromRows Indices)

	// Embed sets out[i] to row rows[i] of a weight that was packed with Lookup.
	Embed(out Matrix, table Weight, rows Indices)
	// Logits sets out[i, j] = x[i]·head[tokens[j]] + bias[tokens[j]]. The head was packed with
	// Lookup, and out is of kind Float32.
	Logits(out, x Matrix, head Weight, tokens Indices)

	// Linear sets out = x·Wᵀ + bias + residual + the low-rank update, and fills lowRank.Hidden.
	// The residual is optional and may be out itself, and lowRank may be nil. Without either, out
	// may be of kind Float32.
	Linear(out, x Matrix, weight Weight, lowRank *LowRank, residual Matrix)
	// LinearBackward sets dx = dOut·W + the low-rank update's share, if dx is present. If lowRank
	// is not nil it adds to lowRank.DA and lowRank.DB, and only then is x present.
	LinearBackward(dx, dOut, x Matrix, weight Weight, lowRank *LowRank)

	// Normalize norms each run of norm.Scale.Columns values in each row of x: the whole row, or
	// one attention head. Both matrices may be strided.
	Normalize(out, x Matrix, norm Norm)
	// NormalizeBackward sets dx to the gradient through the norm plus the optional dResidual. All
	// may be strided, and dx may be dOut or dResidual.
	NormalizeBackward(dx, dOut, x Matrix, norm Norm, dResidual Matrix)

	// Rotate applies rotary positions in place to each head of x, which may be strided.
	Rotate(x Matrix, rotation Rotation)

	// Attend sets out[i] = softmax(scale·query[i]·keyᵀ)·value per head, over the ith query's node
	// and its ancestors.
	Attend(out Matrix, attention Attention)
	// AttendBackward takes out and attention.LogSumExp as Attend left them. It overwrites every row
	// of dQuery, dKey and dValue, which may be strided.
	AttendBackward(dQuery, dKey, dValue, dOut, out Matrix, attention Attention)

	// Activate applies an activation. For GatedSiLU, x has twice the columns of out.
	Activate(out, x Matrix, function Function)
	// ActivateBackward sets dx, which has the shape of x and may be x.
	ActivateBackward(dx, dOut, x Matrix, function Function)

	// CrossEntropy sets logProbabilities[0, t] = log softmax(logits[row of t])[token of t] for each
	// target t; both are of kind Float32. If dLogits is present, it receives the gradient of
	// -Σ weight[t]·logProbabilities[0, t].
	CrossEntropy(logProbabilities, dLogits, logits Matrix, targets Targets)

	// AdamW clips the gradients, takes one step as torch.optim.AdamW does, and zeroes the gradients.
	AdamW(step AdamWStep)
}
