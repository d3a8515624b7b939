;; Gives QuickJS the guest ABI. Frames are read and written here, because an interpreter is slow
;; at bytes. src/guest/abi.ts has the values that JavaScript sees, and src/engine/glue.ts its requests.
;;
;; A "value" is a pointer to a JavaScript value, which its holder must free.
(module
  (import "qjs" "memory" (memory 1))
  (import "qjs" "_initialize" (func $initialize_libc))
  (import "qjs" "malloc" (func $malloc (param i32) (result i32)))
  (import "qjs" "realloc" (func $realloc (param i32 i32) (result i32)))
  (import "qjs" "free" (func $free (param i32)))
  (import "qjs" "qjs_init" (func $init (result i32)))
  (import "qjs" "qjs_set_max_stack_size" (func $set_max_stack_size (param i32)))
  (import "qjs" "qjs_set_interrupt_handler" (func $set_interrupt_handler (param i32)))
  (import "qjs" "qjs_run_gc" (func $run_gc))
  (import "qjs" "qjs_eval" (func $eval (param i32 i32 i32 i32) (result i32)))
  (import "qjs" "qjs_call" (func $call (param i32 i32 i32 i32) (result i32)))
  (import "qjs" "qjs_execute_pending_job" (func $execute_pending_job (result i32)))
  (import "qjs" "qjs_get_global" (func $global (result i32)))
  (import "qjs" "qjs_get_undefined" (func $undefined (result i32)))
  (import "qjs" "qjs_get_exception" (func $exception (result i32)))
  (import "qjs" "qjs_new_host_function" (func $new_host_function (param i32 i32 i32) (result i32)))
  (import "qjs" "qjs_new_array" (func $new_array (result i32)))
  (import "qjs" "qjs_new_string" (func $new_string (param i32 i32) (result i32)))
  (import "qjs" "qjs_new_number" (func $new_number (param f64) (result i32)))
  (import "qjs" "qjs_new_big_int64" (func $new_bigint (param i32 i32) (result i32)))
  (import "qjs" "qjs_is_exception" (func $is_exception (param i32) (result i32)))
  (import "qjs" "qjs_is_undefined" (func $is_undefined (param i32) (result i32)))
  (import "qjs" "qjs_is_string" (func $is_string (param i32) (result i32)))
  (import "qjs" "qjs_is_number" (func $is_number (param i32) (result i32)))
  (import "qjs" "qjs_is_big_int" (func $is_bigint (param i32) (result i32)))
  (import "qjs" "qjs_get_float64" (func $get_number (param i32) (result f64)))
  (import "qjs" "qjs_get_big_int64" (func $get_bigint (param i32 i32 i32) (result i32)))
  (import "qjs" "qjs_get_string_len" (func $get_utf8 (param i32 i32) (result i32)))
  (import "qjs" "qjs_free_cstring" (func $free_utf8 (param i32)))
  (import "qjs" "qjs_get_prop_uint32" (func $get_item (param i32 i32) (result i32)))
  (import "qjs" "qjs_define_prop_uint32" (func $define_item (param i32 i32 i32 i32) (result i32)))
  (import "qjs" "qjs_set_prop_string" (func $set_field (param i32 i32 i32) (result i32)))
  (import "qjs" "qjs_dup_value" (func $dup (param i32) (result i32)))
  (import "qjs" "qjs_free_value" (func $release (param i32)))
  (import "wasmactor" "result" (func $result (param i32 i32)))
  (import "wasmactor" "log" (func $log (param i32 i32 i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $fd_write (param i32 i32 i32 i32) (result i32)))

  ;; The addresses of the glue's variables. They are in memory, because that is all that a build
  ;; keeps, and in its first kilobyte, which QuickJS never reaches.
  (global $run i32 (i32.const 64))        ;; JavaScript's two functions.
  (global $report i32 (i32.const 68))
  (global $this i32 (i32.const 72))       ;; undefined.
  (global $input i32 (i32.const 76))      ;; The host's room.
  (global $cursor i32 (i32.const 80))     ;; What is being read, up to $limit.
  (global $limit i32 (i32.const 84))
  (global $seed i32 (i32.const 88))       ;; The operation's seed, until it is asked for.
  (global $context i32 (i32.const 92))    ;; The operation's context, up to $context_end.
  (global $context_end i32 (i32.const 96))
  (global $polls i32 (i32.const 100))     ;; How often QuickJS has polled in this operation.
  (global $output i32 (i32.const 104))    ;; The result being written.
  (global $written i32 (i32.const 108))
  (global $capacity i32 (i32.const 112))
  (global $utf8 i32 (i32.const 116))      ;; An address and a length: an iovec.
  (global $utf8_length i32 (i32.const 120))
  (global $ignored i32 (i32.const 124))
  (global $arguments i32 (i32.const 128)) ;; Four values.
  (global $zeros i32 (i32.const 144))     ;; Eight bytes.
  (global $glue_name i32 (i32.const 160))
  (data (i32.const 160) "wasmactorGlue\00")
  (global $file_name i32 (i32.const 176))
  (data (i32.const 176) "bundle\00")

  ;; Leaves room for the error's own work within the host's limit on the native stack.
  (global $max_stack i32 (i32.const 262144))
  ;; QuickJS polls every 10,000 calls and branches. Even a loop of dear steps gets here on the default fuel.
  (global $stalled_polls i32 (i32.const 10))

  (func (export "wasmactor_abi_1"))

  (func (export "wasmactor_buffer") (param $size i32) (result i32)
    (call $free (i32.load (global.get $input)))
    (i32.store (global.get $input) (call $allocated (call $malloc (i32.add (local.get $size) (i32.const 1)))))
    (i32.load (global.get $input)))

  (func (export "wasmactor_run") (param $size i32)
    (local $at i32) (local $end i32) (local $fields i32) (local $next i32)
    (local.set $at (i32.load (global.get $input)))
    (local.set $end (i32.add (local.get $at) (local.get $size)))
    (loop $operations
      (if (i32.lt_u (local.get $at) (local.get $end))
        (then
          (local.set $fields (i32.add (local.get $at) (i32.const 5)))
          (local.set $next (i32.add (local.get $fields) (i32.load offset=1 (local.get $at))))
          (call $read_from (local.get $fields) (local.get $next))
          (call $operate (i32.load8_u (local.get $at)))
          (local.set $at (local.get $next))
          (br $operations)))))

  (func $operate (param $kind i32)
    (local $frame i32) (local $length i32)
    (i32.store offset=0 (global.get $arguments) (call $new_number (f64.convert_i32_u (local.get $kind))))
    (i32.store offset=4 (global.get $arguments) (call $read_u32))
    (drop (call $take (i32.const 8))) ;; Date reads the time through WASI.
    (i32.store (global.get $seed) (call $take (i32.const 8)))
    (i32.store offset=8 (global.get $arguments) (call $read_text))
    (i32.store offset=12 (global.get $arguments) (call $read_text))
    (local.set $length (i32.load (call $take (i32.const 4))))
    (i32.store (global.get $context) (call $take (local.get $length)))
    (i32.store (global.get $context_end) (i32.load (global.get $cursor)))
    (i32.store (global.get $polls) (i32.const 0))

    (local.set $frame (call $allocated
      (call $call (i32.load (global.get $run)) (i32.load (global.get $this)) (i32.const 4) (global.get $arguments))))
    ;; JavaScript cannot catch running out of memory.
    (if (call $is_exception (local.get $frame))
      (then
        (i32.store (global.get $arguments) (call $allocated (call $exception)))
        (drop (call $call (i32.load (global.get $report)) (i32.load (global.get $this)) (i32.const 1) (global.get $arguments)))
        (unreachable)))
    (call $release (i32.load offset=0 (global.get $arguments)))
    (call $release (i32.load offset=4 (global.get $arguments)))
    (call $release (i32.load offset=8 (global.get $arguments)))
    (call $release (i32.load offset=12 (global.get $arguments)))
    (call $finish_jobs)
    (i32.store (global.get $written) (i32.const 0))
    (call $write (local.get $frame))
    (call $result (i32.load (global.get $output)) (i32.load (global.get $written))))

  ;; No promise's work may be left for another actor's turn.
  (func $finish_jobs
    (loop $jobs (br_if $jobs (call $execute_pending_job))))

  ;; Loading.

  (func (export "_initialize")
    (local $global i32) (local $glue i32)
    (call $initialize_libc)
    (if (call $init) (then (unreachable)))
    (call $set_max_stack_size (global.get $max_stack))
    (i32.store (global.get $this) (call $undefined))
    (local.set $global (call $global))
    (local.set $glue (call $new_host_function (global.get $glue_name) (i32.const 13) (i32.const 3)))
    (drop (call $set_field (local.get $global) (global.get $glue_name) (local.get $glue)))
    (call $release (local.get $glue))
    (call $release (local.get $global)))

  ;; Runs the script in the first $size bytes of the host's room.
  (func (export "load_script") (param $size i32)
    (local $script i32)
    (local.set $script (i32.load (global.get $input)))
    (i32.store8 (i32.add (local.get $script) (local.get $size)) (i32.const 0))
    (call $release (call $succeeded (call $eval (local.get $script) (local.get $size) (global.get $file_name) (i32.const 0))))
    (call $finish_jobs)
    ;; Zeros take no room in the module.
    (memory.fill (local.get $script) (i32.const 0) (local.get $size))
    (call $free (local.get $script))
    (i32.store (global.get $input) (i32.const 0))
    (call $run_gc)
    (call $set_interrupt_handler (i32.const 1)))

  ;; Failing.

  (func $allocated (param $address i32) (result i32)
    (if (i32.eqz (local.get $address)) (then (unreachable)))
    (local.get $address))

  (func $succeeded (param $value i32) (result i32)
    (if (call $is_exception (call $allocated (local.get $value)))
      (then (call $print (call $exception)) (unreachable)))
    (local.get $value))

  (func $print (param $value i32)
    (call $encode (local.get $value))
    (drop (call $fd_write (i32.const 2) (global.get $utf8) (i32.const 1) (global.get $ignored)))
    (call $free_utf8 (i32.load (global.get $utf8))))

  ;; Reading. What is past the limit reads as zero.

  (func $read_from (param $start i32) (param $end i32)
    (i32.store (global.get $cursor) (local.get $start))
    (i32.store (global.get $limit) (local.get $end)))

  (func $take (param $size i32) (result i32)
    (local $at i32)
    (local.set $at (i32.load (global.get $cursor)))
    (if (i32.gt_u (local.get $size) (i32.sub (i32.load (global.get $limit)) (local.get $at)))
      (then
        (if (i32.gt_u (local.get $size) (i32.const 8)) (then (unreachable)))
        (return (global.get $zeros))))
    (i32.store (global.get $cursor) (i32.add (local.get $at) (local.get $size)))
    (local.get $at))

  (func $read_u8 (result i32) (call $new_number (f64.convert_i32_u (i32.load8_u (call $take (i32.const 1))))))
  (func $read_u32 (result i32) (call $new_number (f64.convert_i32_u (i32.load (call $take (i32.const 4))))))
  (func $read_u64 (result i32) (call $new_number (f64.convert_i64_u (i64.load (call $take (i32.const 8))))))

  (func $read_text (result i32)
    (local $length i32)
    (local.set $length (i32.load (call $take (i32.const 4))))
    (call $succeeded (call $new_string (call $take (local.get $length)) (local.get $length))))

  (func $read_context (result i32)
    (local $fields i32)
    (call $read_from (i32.load (global.get $context)) (i32.load (global.get $context_end)))
    (local.set $fields (call $succeeded (call $new_array)))
    (call $put (local.get $fields) (i32.const 0) (call $read_text))  ;; self
    (call $put (local.get $fields) (i32.const 1) (call $read_text))
    (call $put (local.get $fields) (i32.const 2) (call $read_u64))   ;; seq
    (call $put (local.get $fields) (i32.const 3) (call $read_text))  ;; message_id
    (call $put (local.get $fields) (i32.const 4) (call $read_text))  ;; sender
    (call $put (local.get $fields) (i32.const 5) (call $read_text))
    (call $put (local.get $fields) (i32.const 6) (call $read_text))  ;; parent
    (call $put (local.get $fields) (i32.const 7) (call $read_text))
    (call $put (local.get $fields) (i32.const 8) (call $read_u8))    ;; waiting
    (call $put (local.get $fields) (i32.const 9) (call $read_u32))   ;; attempt
    (call $put (local.get $fields) (i32.const 10) (call $read_u8))   ;; notice
    (call $put (local.get $fields) (i32.const 11) (call $read_text)) ;; code
    (call $put (local.get $fields) (i32.const 12) (call $read_text)) ;; detail
    (call $put (local.get $fields) (i32.const 13) (call $read_text)) ;; reply
    (local.get $fields))

  (func $put (param $array i32) (param $index i32) (param $value i32)
    ;; 7 makes an ordinary item: configurable, writable and enumerable.
    (if (i32.lt_s (call $define_item (local.get $array) (local.get $index) (call $allocated (local.get $value)) (i32.const 7)) (i32.const 0))
      (then (unreachable)))
    (call $release (local.get $value)))

  ;; Writing.

  ;; Adds $size bytes to the result, and returns their address.
  (func $extend (param $size i32) (result i32)
    (local $start i32) (local $end i32)
    (local.set $start (i32.load (global.get $written)))
    (local.set $end (i32.add (local.get $start) (local.get $size)))
    (if (i32.gt_u (local.get $end) (i32.load (global.get $capacity)))
      (then
        (i32.store (global.get $capacity) (i32.add (local.get $end) (i32.shr_u (local.get $end) (i32.const 1))))
        (i32.store (global.get $output)
          (call $allocated (call $realloc (i32.load (global.get $output)) (i32.load (global.get $capacity)))))))
    (i32.store (global.get $written) (local.get $end))
    (i32.add (i32.load (global.get $output)) (local.get $start)))

  ;; Sets $utf8 to a value's text, which the caller must free.
  (func $encode (param $value i32)
    (i32.store (global.get $utf8) (call $allocated (call $get_utf8 (local.get $value) (global.get $utf8_length)))))

  (func $integer (param $value i32) (result i32)
    (i32.trunc_sat_f64_u (call $get_number (local.get $value))))

  ;; Writes a frame or one of its fields, and frees it.
  (func $write (param $value i32)
    (local $at i32) (local $length i32)
    (block $written
      (if (call $is_string (local.get $value))
        (then
          (call $encode (local.get $value))
          (local.set $length (i32.load (global.get $utf8_length)))
          (local.set $at (call $extend (i32.add (local.get $length) (i32.const 4))))
          (i32.store (local.get $at) (local.get $length))
          ;; A copy is dear even when it is empty, as many fields are.
          (if (local.get $length)
            (then (memory.copy (i32.add (local.get $at) (i32.const 4)) (i32.load (global.get $utf8)) (local.get $length))))
          (call $free_utf8 (i32.load (global.get $utf8)))
          (br $written)))
      (if (call $is_number (local.get $value))
        (then
          (i32.store8 (call $extend (i32.const 1)) (call $integer (local.get $value)))
          (br $written)))
      (if (call $is_bigint (local.get $value))
        (then
          (local.set $at (call $extend (i32.const 8)))
          (drop (call $get_bigint (local.get $value) (local.get $at) (i32.add (local.get $at) (i32.const 4))))
          (br $written)))
      (call $write_array (local.get $value)))
    (call $release (local.get $value)))

  ;; An array that starts with a number is a frame, and gets a length. Any other is a list, and gets a count.
  (func $write_array (param $array i32)
    (local $item i32) (local $index i32) (local $is_frame i32) (local $start i32)
    (local.set $item (call $succeeded (call $get_item (local.get $array) (i32.const 0))))
    (local.set $is_frame (call $is_number (local.get $item)))
    (if (local.get $is_frame)
      (then
        (call $write (local.get $item))
        (local.set $index (i32.const 1))
        (local.set $item (call $succeeded (call $get_item (local.get $array) (i32.const 1))))))
    (drop (call $extend (i32.const 4)))
    (local.set $start (i32.load (global.get $written)))
    (loop $items
      (if (i32.eqz (call $is_undefined (local.get $item)))
        (then
          (call $write (local.get $item))
          (local.set $index (i32.add (local.get $index) (i32.const 1)))
          (local.set $item (call $succeeded (call $get_item (local.get $array) (local.get $index))))
          (br $items))))
    (call $release (local.get $item))
    (i32.store
      (i32.add (i32.load (global.get $output)) (i32.sub (local.get $start) (i32.const 4)))
      (select (i32.sub (i32.load (global.get $written)) (local.get $start)) (local.get $index) (local.get $is_frame))))

  ;; What QuickJS imports.

  (func (export "host_call") (param $name i32) (param $name_length i32) (param $receiver i32) (param $count i32) (param $values i32) (result i32)
    (local $at i32)
    (block $done
      (block $abort (block $print (block $log (block $context (block $seed (block $serve
        (br_table $serve $seed $context $log $print $abort (call $integer (i32.load (local.get $values)))))
        ;; serve
        (i32.store (global.get $run) (call $dup (i32.load offset=4 (local.get $values))))
        (i32.store (global.get $report) (call $dup (i32.load offset=8 (local.get $values))))
        (br $done))
        ;; seed
        (br_if $done (i32.eqz (local.tee $at (i32.load (global.get $seed)))))
        (i32.store (global.get $seed) (i32.const 0))
        (return (call $allocated (call $new_bigint (i32.load (local.get $at)) (i32.load offset=4 (local.get $at))))))
        ;; context
        (return (call $read_context)))
        ;; log
        (call $encode (i32.load offset=4 (local.get $values)))
        (call $log (call $integer (i32.load offset=8 (local.get $values))) (i32.load (global.get $utf8)) (i32.load (global.get $utf8_length)))
        (call $free_utf8 (i32.load (global.get $utf8)))
        (br $done))
        ;; print
        (call $print (i32.load offset=4 (local.get $values)))
        (br $done))
      (unreachable))
    (call $allocated (call $undefined)))

  (func (export "host_interrupt") (result i32)
    (i32.store (global.get $polls) (i32.add (i32.load (global.get $polls)) (i32.const 1)))
    (if (i32.eq (i32.load (global.get $polls)) (global.get $stalled_polls))
      (then (call $release (call $allocated
        (call $call (i32.load (global.get $report)) (i32.load (global.get $this)) (i32.const 0) (i32.const 0))))))
    (i32.const 0))

  ;; Every host is in UTC. The other hooks are never switched on.
  (func (export "host_get_timezone_offset") (param i32 i32) (result i32) (i32.const 0))
  (func (export "host_module_normalize") (param i32 i32) (result i32) (unreachable))
  (func (export "host_module_load") (param i32 i32) (result i32) (unreachable))
  (func (export "host_promise_rejection") (param i32 i32 i32) (unreachable)))
