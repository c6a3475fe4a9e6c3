//! Merging a table, cell by cell.

use super::Merger;
use super::pairing::{self, Pair, Print, Sort};
use super::reading::Side;
use super::word::Word;
use crate::flat::Kind;
use crate::flat::grid::SPANS;
use crate::model::{Block, Cell};

fn rows(table: &Block) -> Vec<&[Cell]> {
    table.table.iter().flat_map(|table| &table.table_rows).map(|row| &*row.table_cells).collect()
}

fn start(cell: &Cell) -> usize {
    cell.start_index.unit().range().start
}

impl Side<'_> {
    fn cell_words(&self, cell: &[Block]) -> Vec<Word> {
        self.one_line(cell).map_or_else(
            || cell.iter().flat_map(|block| self.table_words(block)).collect(),
            |line| line.words,
        )
    }

    pub fn table_words(&self, table: &Block) -> Vec<Word> {
        table.containers().flat_map(|cell| self.cell_words(cell)).collect()
    }

    /// Those of the rows, and those of the columns.
    fn prints(&self, rows: &[&[Cell]]) -> [Vec<Print>; 2] {
        let words: Vec<Vec<Vec<Word>>> =
            rows.iter().map(|row| row.iter().map(|cell| self.cell_words(&cell.content)).collect()).collect();
        let column = |column: usize| {
            Print::of(Sort::Words, words.iter().filter_map(move |row| row.get(column)).flatten())
        };
        let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
        [
            words.iter().map(|row| Print::of(Sort::Words, row.iter().flatten())).collect(),
            (0..width).map(column).collect(),
        ]
    }

    /// What the line under a Markdown table's header says of a column.
    fn alignment(&self, top: &Cell) -> Option<&str> {
        let first = self.units[start(top)..].iter().find(|unit| unit.kind == Kind::Newline)?;
        first.own.get("alignment").as_str().filter(|side| matches!(*side, "CENTER" | "END"))
    }
}

impl<'a> Merger<'a> {
    pub(super) fn table(&mut self, old: &'a Block, new: &'a Block) {
        let (olds, news) = (rows(old), rows(new));
        let (was, is) = (self.old.prints(&olds), self.new.prints(&news));
        let [rows, columns] = [0, 1].map(|axis| pairing::pair(&was[axis], &is[axis], |_, _, _| true));
        let (span, mut model) = (old.span().range(), olds.len() - 1);
        self.keep(span.start..span.start + 1);
        for (position, (cells, row)) in news.iter().zip(rows).enumerate() {
            // A new row looks like the one above it, unless that is the header.
            model = row.source().unwrap_or(if position == 0 { 0 } else { model.max(1).min(olds.len() - 1) });
            let row_start = self.out.len();
            match row.source() {
                Some(from) => self.keep(start(&olds[from][0]) - 1..start(&olds[from][0])),
                None => self.add(start(&cells[0]) - 1..start(&cells[0])),
            }
            for (number, (cell, column)) in cells.iter().zip(&columns).enumerate() {
                let (at, own) = (self.out.len(), column.source().and_then(|from| olds[model].get(from)));
                match own.filter(|_| row.source().is_some()) {
                    Some(own) => {
                        self.keep(start(own)..start(own) + 1);
                        self.cell_in(&own.content, &cell.content, position == 0);
                        let top = column
                            .source()
                            .and_then(|from| olds[0].get(from))
                            .and_then(|top| self.old.alignment(top));
                        let side = self.new.alignment(&news[0][number]);
                        for out in self.out[at..]
                            .iter_mut()
                            .filter(|out| top != side && out.unit.kind == Kind::Newline)
                        {
                            out.unit.own.set("alignment", side.into());
                        }
                    }
                    None => {
                        self.add(start(cell)..cell.content.last().map_or(0, |last| last.span().range().end))
                    }
                }
                if let Some(own) = own.filter(|_| row.source().is_some() || (model > 0) == (position > 0)) {
                    let spans = &self.new.units[start(cell)].own;
                    let look = self.old.units[start(own)].own.clone();
                    self.out[at].unit.own =
                        SPANS.iter().fold(look, |look, key| look.with(key, spans.get(key).clone()));
                }
                self.out[at..].iter_mut().for_each(|out| out.is_moved |= matches!(column, Pair::Moved(_)));
            }
            self.out[row_start..].iter_mut().for_each(|out| out.is_moved |= matches!(row, Pair::Moved(_)));
        }
        self.keep(span.end - 1..span.end);
    }

    /// Merges a cell or a footnote.
    pub(super) fn cell(&mut self, old: &'a [Block], new: &'a [Block]) {
        self.cell_in(old, new, false);
    }

    fn cell_in(&mut self, old: &'a [Block], new: &'a [Block], is_header: bool) {
        let is_plain = matches!(new, [Block { paragraph: Some(only), .. }] if only.bullet.is_none());
        match self.old.one_line(old).zip(self.new.one_line(new)).filter(|_| is_plain) {
            Some((old, new)) => self.words(&old, &new, is_header),
            None => {
                let start = self.out.len();
                self.blocks(old, new);
                self.close(start);
            }
        }
    }
}
