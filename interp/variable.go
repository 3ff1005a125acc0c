package interp

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A variable has bash's attributes, and arrays that grow in place. The Runner's
// have neither, and no handler can write them.
type variable struct {
	attrs attributes
	set   bool
	text  string
	grown *strings.Builder // holds text after +=, so that appending stays linear

	list    []string
	indexes []int // of list's elements; nil if they are 0, 1, 2…
	table   map[string]entry
	added   int // counts insertions into table

	dynamic *dynamic
	owner   uint64 // the variables that may change it in place
}

type entry struct {
	value string
	order int
}

type attributes uint16

// The attributes, in the order of attributeLetters.
const (
	attrIndexed attributes = 1 << iota
	attrAssociative
	attrInteger
	attrNameref
	attrReadonly
	attrTraced
	attrExported
	attrLower
	attrUpper
)

const attributeLetters = "aAinrtxlu"

// missing stands for any variable that does not exist. Nothing changes it.
var missing = &variable{}

func (v *variable) has(any attributes) bool { return v.attrs&any != 0 }

// plain reports whether text is the variable's value.
func (v *variable) plain() bool {
	return !v.has(attrIndexed|attrAssociative|attrNameref) && v.dynamic == nil
}

func (v *variable) letters() (letters string) {
	for i, letter := range attributeLetters {
		if v.has(1 << i) {
			letters += string(letter)
		}
	}
	return letters
}

func (v *variable) clone(owner uint64) *variable {
	c := *v
	c.list, c.indexes, c.table = slices.Clone(v.list), slices.Clone(v.indexes), maps.Clone(v.table)
	c.grown, c.owner = nil, owner
	return &c
}

// first is the value of $name.
func (v *variable) first() (string, bool) {
	if v.has(attrAssociative) {
		e, ok := v.table["0"]
		return e.value, ok
	}
	return v.at(0)
}

func (v *variable) position(index int) (at int, found bool) {
	if v.indexes != nil {
		return slices.BinarySearch(v.indexes, index)
	}
	return min(index, len(v.list)), index < len(v.list)
}

func (v *variable) at(index int) (string, bool) {
	if !v.has(attrIndexed) && index == 0 {
		return v.text, v.set
	}
	if at, found := v.position(index); found {
		return v.list[at], true
	}
	return "", false
}

// end is one more than the highest index.
func (v *variable) end() int {
	if len(v.indexes) > 0 {
		return v.indexes[len(v.indexes)-1] + 1
	}
	return len(v.values())
}

func (v *variable) makeSparse() {
	if v.indexes == nil {
		v.indexes = make([]int, len(v.list))
		for i := range v.indexes {
			v.indexes[i] = i
		}
	}
}

// makeArray turns a scalar into element 0 of an array of the given kind.
func (v *variable) makeArray(kind attributes) {
	if v.has(attrIndexed | attrAssociative) {
		return
	}
	v.attrs |= kind
	if v.set && kind == attrIndexed {
		v.list = []string{v.text}
	} else if v.set {
		v.putKey("0", v.text)
	}
	v.text = ""
}

func (v *variable) putAt(index int, value string) {
	v.makeArray(attrIndexed)
	v.set = true
	at, found := v.position(index)
	if found {
		v.list[at] = value
		return
	}
	if v.indexes != nil || index > len(v.list) {
		v.makeSparse()
		v.indexes = slices.Insert(v.indexes, at, index)
	}
	v.list = slices.Insert(v.list, at, value)
}

func (v *variable) removeAt(index int) {
	at, found := v.position(index)
	if !found {
		return
	}
	if at < len(v.list)-1 {
		v.makeSparse()
	}
	if at == 0 && v.indexes != nil { // a queue: taking from the front must not shift the rest
		v.list, v.indexes = v.list[1:], v.indexes[1:]
		return
	}
	if v.indexes != nil {
		v.indexes = slices.Delete(v.indexes, at, at+1)
	}
	v.list = slices.Delete(v.list, at, at+1)
}

func (v *variable) putKey(key, value string) {
	if v.table == nil {
		v.table = map[string]entry{}
	}
	e, found := v.table[key]
	if !found {
		v.added++
		e.order = v.added
	}
	e.value, v.set = value, true
	v.table[key] = e
}

func (v *variable) keys() []string {
	if v.has(attrAssociative) {
		return v.tableKeys()
	}
	keys := make([]string, len(v.values()))
	for i := range keys {
		index := i
		if v.indexes != nil {
			index = v.indexes[i]
		}
		keys[i] = strconv.Itoa(index)
	}
	return keys
}

// tableKeys gives bash's order, which scripts print: by FNV-1 bucket, newest first within one.
func (v *variable) tableKeys() []string {
	buckets := uint32(1024)
	for len(v.table) > int(buckets)*2 {
		buckets *= 4
	}
	type placed struct {
		key           string
		bucket, order int
	}
	all := make([]placed, 0, len(v.table))
	for key, e := range v.table {
		hash := uint32(2166136261)
		for i := range len(key) {
			hash = hash*16777619 ^ uint32(int8(key[i])) // unlike in hash/fnv, a char has a sign
		}
		all = append(all, placed{key, int(hash % buckets), e.order})
	}
	slices.SortFunc(all, func(a, b placed) int { return cmp.Or(a.bucket-b.bucket, b.order-a.order) })
	keys := make([]string, len(all))
	for i, p := range all {
		keys[i] = p.key
	}
	return keys
}

// values returns the elements. The caller must not change or keep the slice.
func (v *variable) values() []string {
	switch {
	case v.has(attrAssociative):
		values := v.tableKeys()
		for i, key := range values {
			values[i] = v.table[key].value
		}
		return values
	case v.has(attrIndexed) || !v.set:
		return v.list
	}
	return []string{v.text}
}
