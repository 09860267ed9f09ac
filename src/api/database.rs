//! A database as a source of rows. How they are read depends on its layout.

use crate::birthday::scan as stored;
use crate::birthday::shard::{Database, Layout};
use crate::language::{Context, Expression};
use crate::positions::scan as positions;
use crate::query::{Request, RowSource, Segments, usual_columns};
use crate::runtime::Result;

impl RowSource for Database {
    fn context(&self) -> Context {
        self.context()
    }

    fn scope(&self) -> String {
        self.scope()
    }

    fn usual_columns(&self) -> String {
        match self.layout {
            Layout::Sides(_) => {
                [if self.complete { "id," } else { "" }, usual_columns(&self.context())].concat()
            }
            Layout::Positions(_) => positions::usual_columns(&self.context()),
        }
    }

    fn guaranteed_column(&self) -> Option<&'static str> {
        self.job().family.guaranteed_column()
    }

    fn is_ordered_by(&self, column: &Expression) -> bool {
        let is_by_birthday = matches!(self.layout, Layout::Sides(_)) && !self.is_sample();
        column.is_column("id") || column.is_column("birthday") && is_by_birthday
    }

    fn known_rows(&self) -> Option<u64> {
        Some(self.rows())
    }

    fn is_sample(&self) -> bool {
        self.is_sample()
    }

    fn is_partial(&self) -> bool {
        !self.complete
    }

    fn shares_cells(&self, request: &Request<'_>) -> bool {
        matches!(self.layout, Layout::Positions(_)) && positions::shares_cells(request)
    }

    fn memory(&self, request: &Request<'_>) -> Result<u64> {
        match &self.layout {
            Layout::Sides(base) => stored::memory(self, base, request),
            Layout::Positions(_) => positions::memory(self, request),
        }
    }

    fn segments<'a>(&'a self, request: &'a Request<'a>) -> Result<(Segments<'a>, u64)> {
        match &self.layout {
            Layout::Sides(base) => stored::segments(self, base, request),
            Layout::Positions(listed) => positions::segments(self, listed, request),
        }
    }
}
