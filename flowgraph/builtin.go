package flowgraph

import (
	"strconv"
	"strings"
)

// A builtin classifies a function of the module erlang.
type builtin uint8

const (
	ordinary builtin = iota // may wait, call back or end the process, so it is a Call
	total                   // always returns
	partial                 // returns or raises
	raises
	sends
)

var builtins = classify(map[builtin]string{
	total: `==/2 /=/2 =:=/2 =/=/2 </2 =</2 >/2 >=/2 min/2 max/2
		is_atom/1 is_binary/1 is_bitstring/1 is_boolean/1 is_float/1 is_function/1 is_integer/1 is_list/1
		is_map/1 is_number/1 is_pid/1 is_port/1 is_record/1 is_reference/1 is_tuple/1
		self/0 node/0 make_ref/0 get/0 get/1 get_keys/0 get_keys/1 put/2 erase/0 erase/1`,
	partial: `+/1 -/1 +/2 -/2 */2 //2 div/2 rem/2 bnot/1 band/2 bor/2 bxor/2 bsl/2 bsr/2
		not/1 and/2 or/2 xor/2 ++/2 --/2
		abs/1 ceil/1 floor/1 round/1 trunc/1 float/1 node/1
		is_function/2 is_integer/3 is_record/2 is_record/3 is_map_key/2
		length/1 size/1 bit_size/1 byte_size/1 tuple_size/1 map_size/1 iolist_size/1
		hd/1 tl/1 element/2 setelement/3 map_get/2 append_element/2 make_tuple/2 make_fun/3
		binary_part/2 binary_part/3 split_binary/2 tuple_to_list/1 list_to_tuple/1
		atom_to_list/1 atom_to_binary/2 list_to_atom/1 list_to_existing_atom/1
		binary_to_atom/2 binary_to_existing_atom/2 binary_to_list/1 list_to_binary/1 iolist_to_binary/1
		integer_to_list/1 integer_to_binary/1 list_to_float/1 binary_to_float/1`,
	raises: `throw/1 exit/1 error/1 error/2 error/3 raise/3`,
	sends:  `!/2 send/2`,
})

func classify(classes map[builtin]string) map[MFA]builtin {
	table := make(map[MFA]builtin)
	for class, names := range classes {
		for name := range strings.FieldsSeq(names) {
			slash := strings.LastIndexByte(name, '/')
			arity, _ := strconv.Atoi(name[slash+1:])
			table[MFA{"erlang", name[:slash], arity}] = class
		}
	}
	return table
}

func builtinOf(f MFA) builtin {
	if f.Module != "erlang" {
		return ordinary
	}
	return builtins[f]
}
