// Package sqlitefile reads an SQLite file as it was left, by a crash too, and changes nothing on the disk: it makes,
// merges and deletes no -wal, -shm or -journal file, and so works in a folder that cannot be written to.
package sqlitefile

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
	"modernc.org/sqlite/vfs"
)

// Magic is how a database begins.
const Magic = "SQLite format 3\x00"

// A DB has one connection, so close the rows of a query before the next. In a file that was cut short or damaged, a query
// gives the rows before the first page that is lost, and then an error for which [IsDamage] is true.
type DB struct {
	*sql.DB
	Notes []string // what the user should know of the state of the file
	IsCut bool     // it is shorter than its header says

	overlay    *overlay // nil for a sound file
	registered *vfs.FS
	tail       []byte // a last page that is not whole
}

// Open opens a database. Its errors do not name it.
func Open(path string) (*DB, error) {
	path, err := filepath.EvalSymlinks(path) // its journal lies beside the file itself
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	h, err := readHeader(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	// SQLite's own locks keep a reader apart from a program that is still writing. But it makes files to read a WAL.
	if info, err := os.Stat(path); err == nil && info.Size() >= h.size && !h.usesWAL && !exists(path+walSuffix) {
		if db, err := openSound(path); err == nil {
			return db, nil
		}
	}
	db := &DB{overlay: &overlay{files: map[string]*layeredFile{}}}
	if err := db.recover(path, h.pageSize); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

const (
	overlaidName  = "database"
	walSuffix     = "-wal"
	journalSuffix = "-journal"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func openSound(path string) (*DB, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"),
		RawQuery: "mode=ro&_pragma=busy_timeout(2000)",
	}
	db := &DB{}
	if err := db.connect(address.String()); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (db *DB) connect(address string) (err error) {
	if db.DB, err = sql.Open("sqlite", address); err != nil {
		return err
	}
	db.SetMaxOpenConns(1)
	return db.QueryRow(`SELECT count(*) FROM sqlite_schema`).Scan(new(int))
}

// recover has SQLite undo a journal or read a WAL in an overlay.
func (db *DB) recover(path string, pageSize int64) error {
	for _, suffix := range []string{"", walSuffix, journalSuffix} {
		if err := db.overlay.add(overlaidName+suffix, path+suffix); err != nil && (suffix == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	hasWAL, _ := db.overlay.Access(overlaidName+walSuffix, vfs.AccessExists)
	main := db.overlay.files[overlaidName]
	size := main.size
	if size < pageSize {
		return errors.New("the database was cut short in its first page")
	}
	db.tail = make([]byte, size%pageSize)
	if _, err := main.ReadAt(db.tail, size-size%pageSize); err != nil {
		return err
	}
	_ = main.Truncate(size - size%pageSize) // SQLite would take the rest of a partial page for zeros
	name, registered, err := vfs.Register(db.overlay)
	if err != nil {
		return err
	}
	db.registered = registered
	// With an exclusive lock a WAL needs no shared memory. With writable_schema a file may be shorter than its header says.
	err = db.connect("file:" + overlaidName + "?vfs=" + name + "&_pragma=locking_mode(EXCLUSIVE)&_pragma=writable_schema(ON)")
	if err != nil {
		return err
	}
	if len(main.written) > 0 {
		db.Notes = append(db.Notes, "the program stopped in the middle of a write, which is left out; the database and its journal are unchanged")
	}
	if hasWAL {
		db.Notes = append(db.Notes, fmt.Sprintf("the database was not closed, so the writes that were completed in %s are read with it; both are unchanged", filepath.Base(path)+walSuffix))
	} else if h, err := readHeader(main); err == nil && h.size > size {
		db.IsCut = true
		db.Notes = append(db.Notes, fmt.Sprintf("the database was cut short: it has %d of its %d bytes", size, h.size))
	}
	return nil
}

// Close releases the file.
func (db *DB) Close() (err error) {
	if db.overlay != nil {
		db.overlay.closing.Store(true)
	}
	if db.DB != nil {
		err = db.DB.Close()
	}
	if db.registered != nil {
		err = errors.Join(err, db.registered.Close())
	}
	if db.overlay != nil {
		err = errors.Join(err, db.overlay.release())
	}
	return err
}

// IsDamage reports whether a query failed on a page that is missing or makes no sense.
func IsDamage(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == sqlite3.SQLITE_CORRUPT
}

type header struct {
	pageSize int64
	reserved int64 // at the end of each page
	size     int64 // that the file should have
	usesWAL  bool
}

func readHeader(file io.ReaderAt) (h header, err error) {
	var raw [100]byte
	if _, err := file.ReadAt(raw[:], 0); errors.Is(err, io.EOF) {
		return h, errors.New("the database was cut short in its header")
	} else if err != nil {
		return h, err
	}
	if h.pageSize = int64(binary.BigEndian.Uint16(raw[16:])); h.pageSize == 1 {
		h.pageSize = 1 << 16
	}
	if string(raw[:len(Magic)]) != Magic || h.pageSize < blockSize || h.pageSize&(h.pageSize-1) != 0 {
		return h, errors.New("the file does not have the header of an SQLite database")
	}
	h.size, h.usesWAL = h.pageSize*int64(binary.BigEndian.Uint32(raw[28:])), raw[18] == 2 || raw[19] == 2
	h.reserved = int64(raw[20])
	return h, nil
}
