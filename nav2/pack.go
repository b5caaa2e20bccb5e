package nav2

import (
	"encoding/binary"
	"errors"
)

// pack and unpack are how the nodes take part in Instance.Save.

func pack(numbers ...int64) ([]byte, error) {
	data := make([]byte, 0, 8*len(numbers))
	for _, n := range numbers {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return data, nil
}

func unpack(data []byte, numbers ...*int64) error {
	if len(data) != 8*len(numbers) {
		return errors.New("the saved state has the wrong length")
	}
	for i, n := range numbers {
		*n = int64(binary.LittleEndian.Uint64(data[8*i:]))
	}
	return nil
}
