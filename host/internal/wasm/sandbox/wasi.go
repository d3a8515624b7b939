package sandbox

import "encoding/binary"

const wasiModule = "wasi_snapshot_preview1"

type errno uint16

const (
	errnoSuccess errno = 0
	errnoBadFile errno = 8
	errnoInvalid errno = 28
	errnoNoSys   errno = 52
	errnoPipe    errno = 70 // Seeking on a stream.
)

// The only descriptors. Input is always at its end.
const (
	fdStdin = iota
	fdStdout
	fdStderr
)

var le = binary.LittleEndian

// wasiFunctions is all of WASI preview 1. Language runtimes import far more of
// it than they call, so everything links, and little does anything.
var wasiFunctions = map[string]hostFunction{
	"args_get":          always("ii", errnoSuccess),
	"args_sizes_get":    wasi("ii", (*Instance).emptyList),
	"environ_get":       always("ii", errnoSuccess),
	"environ_sizes_get": wasi("ii", (*Instance).emptyList),

	"clock_res_get":  wasi("ii", (*Instance).clockResGet),
	"clock_time_get": wasi("iIi", (*Instance).clockTimeGet),
	"poll_oneoff":    wasi("iiii", (*Instance).pollOneoff),
	"random_get":     wasi("ii", (*Instance).randomGet),
	"sched_yield":    always("", errnoSuccess),
	"proc_exit":      {signature{"i", ""}, (*Instance).procExit},
	"proc_raise":     always("i", errnoNoSys),

	"fd_read":             wasi("iiii", (*Instance).fdRead),
	"fd_write":            wasi("iiii", (*Instance).fdWrite),
	"fd_fdstat_get":       wasi("ii", (*Instance).fdFdstatGet),
	"fd_filestat_get":     wasi("ii", (*Instance).fdFilestatGet),
	"fd_close":            onStreams("i", errnoSuccess),
	"fd_datasync":         onStreams("i", errnoSuccess),
	"fd_sync":             onStreams("i", errnoSuccess),
	"fd_fdstat_set_flags": onStreams("ii", errnoSuccess),
	"fd_seek":             onStreams("iIii", errnoPipe),
	"fd_tell":             onStreams("ii", errnoPipe),
	"fd_pread":            onStreams("iiiIi", errnoPipe),
	"fd_pwrite":           onStreams("iiiIi", errnoPipe),

	"fd_advise":               always("iIIi", errnoBadFile),
	"fd_allocate":             always("iII", errnoBadFile),
	"fd_fdstat_set_rights":    always("iII", errnoBadFile),
	"fd_filestat_set_size":    always("iI", errnoBadFile),
	"fd_filestat_set_times":   always("iIIi", errnoBadFile),
	"fd_prestat_dir_name":     always("iii", errnoBadFile),
	"fd_prestat_get":          always("ii", errnoBadFile),
	"fd_readdir":              always("iiiIi", errnoBadFile),
	"fd_renumber":             always("ii", errnoBadFile),
	"path_create_directory":   always("iii", errnoBadFile),
	"path_filestat_get":       always("iiiii", errnoBadFile),
	"path_filestat_set_times": always("iiiiIIi", errnoBadFile),
	"path_link":               always("iiiiiii", errnoBadFile),
	"path_open":               always("iiiiiIIii", errnoBadFile),
	"path_readlink":           always("iiiiii", errnoBadFile),
	"path_remove_directory":   always("iii", errnoBadFile),
	"path_rename":             always("iiiiii", errnoBadFile),
	"path_symlink":            always("iiiii", errnoBadFile),
	"path_unlink_file":        always("iii", errnoBadFile),
	"sock_accept":             always("iii", errnoBadFile),
	"sock_recv":               always("iiiiii", errnoBadFile),
	"sock_send":               always("iiiii", errnoBadFile),
	"sock_shutdown":           always("ii", errnoBadFile),
}

func wasi(params string, f func(i *Instance, args []uint64) errno) hostFunction {
	return hostFunction{signature{params, "i"}, func(i *Instance, stack []uint64) { stack[0] = uint64(f(i, stack)) }}
}

func always(params string, answer errno) hostFunction {
	return wasi(params, func(*Instance, []uint64) errno { return answer })
}

// onStreams gives answer for the three descriptors that exist.
func onStreams(params string, answer errno) hostFunction {
	return wasi(params, func(_ *Instance, args []uint64) errno {
		if u32(args[0]) > fdStderr {
			return errnoBadFile
		}
		return answer
	})
}

func (i *Instance) emptyList(args []uint64) errno {
	clear(i.view(args[0], 4))
	clear(i.view(args[1], 4))
	return errnoSuccess
}

func (i *Instance) procExit(args []uint64) {
	panic(trapf("the guest exited with status %d; a behaviour must return instead", u32(args[0])))
}

func (i *Instance) fdRead(args []uint64) errno {
	if u32(args[0]) != fdStdin {
		return errnoBadFile
	}
	clear(i.view(args[3], 4))
	return errnoSuccess
}

func (i *Instance) fdWrite(args []uint64) errno {
	const entrySize = 8
	fd := uint32(args[0])
	if fd != fdStdout && fd != fdStderr {
		return errnoBadFile
	}
	var written uint32
	for list := i.view(args[1], u32(args[2])*entrySize); len(list) > 0; list = list[entrySize:] {
		text := i.view(uint64(le.Uint32(list)), uint64(le.Uint32(list[4:])))
		i.charge(costListEntry + costOutputByte*int64(len(text)))
		i.output.write(fd, text)
		written += uint32(len(text))
	}
	le.PutUint32(i.view(args[3], 4), written)
	return errnoSuccess
}

// characterDevice makes C libraries take a stream for a terminal and flush it
// by line, so output appears in the operation that wrote it.
const characterDevice = 2

func (i *Instance) fdFdstatGet(args []uint64) errno {
	const size, rightsAt, readAndWrite = 24, 8, 1<<1 | 1<<6
	if u32(args[0]) > fdStderr {
		return errnoBadFile
	}
	stat := i.view(args[1], size)
	clear(stat)
	stat[0], stat[rightsAt] = characterDevice, readAndWrite
	return errnoSuccess
}

func (i *Instance) fdFilestatGet(args []uint64) errno {
	const size, typeAt = 64, 16
	if u32(args[0]) > fdStderr {
		return errnoBadFile
	}
	stat := i.view(args[1], size)
	clear(stat)
	stat[typeAt] = characterDevice
	return errnoSuccess
}
