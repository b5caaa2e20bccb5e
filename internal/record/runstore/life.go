package runstore

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// A life is a driver's locked file. The system lets go of the lock when the process ends, however it does.
type life struct {
	name string
	file *os.File
}

const lifeInfix = "-driver-"

// lifeName fits what [rand.Text] gives. A name from a database becomes part of a path, so it must.
var lifeName = regexp.MustCompile(`^[A-Z2-7]{26,}$`)

func beginLife(database string) (*life, error) {
	sweepLives(database)
	for {
		l := &life{name: rand.Text()}
		var err error
		if l.file, err = os.OpenFile(database+lifeInfix+l.name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644); err != nil {
			return nil, err
		}
		locked, err := tryLock(l.file, true)
		if err != nil {
			return nil, errors.Join(err, l.end())
		}
		if _, err := os.Stat(l.file.Name()); locked && err == nil {
			return l, nil
		}
		_ = l.end() // another process swept it away before it was locked
	}
}

func (l *life) end() error {
	err := l.file.Close()
	_ = os.Remove(l.file.Name()) // if it stays, it is swept away later
	return err
}

// isAlive errs towards yes. If it may sweep, it removes the file of a driver that has died.
func isAlive(database, driver string, sweeps bool) bool {
	if !lifeName.MatchString(driver) {
		return false
	}
	file, err := os.Open(database + lifeInfix + driver)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	locked, _ := tryLock(file, false)
	if locked && sweeps && os.Remove(file.Name()) != nil {
		defer func() { _ = os.Remove(file.Name()) }() // Windows removes no open file
	}
	_ = file.Close()
	return !locked
}

func sweepLives(database string) {
	files, _ := os.ReadDir(filepath.Dir(database)) // files that stay do no harm
	for _, file := range files {
		if driver, isLife := strings.CutPrefix(file.Name(), filepath.Base(database)+lifeInfix); isLife {
			isAlive(database, driver, true)
		}
	}
}
